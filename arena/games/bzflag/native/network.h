/* Sockets that never reach the kernel. Bytes wait in mailboxes on the page, and Python carries them. */
#pragma once
#include "lockstep.h"

#include <netinet/in.h>
#include <sys/socket.h>

enum { MOST_SEATS = 64, MAILBOX_BYTES = 256 * 1024 - 4 };
enum link { STREAM, DATAGRAM, CONNECT };

/* A mailbox holds letters end to end: each is an envelope and then `size` bytes. */
struct __attribute__((packed)) envelope { uint8_t seat, link; uint16_t size; };
struct mailbox { uint32_t used; uint8_t bytes[MAILBOX_BYTES]; };

/* Letters are read strictly in order: only the first in the inbox can be seen. */
INTERNAL const struct envelope *first_letter(struct mailbox *inbox);
INTERNAL ssize_t take(struct mailbox *inbox, void *bytes, size_t room);
INTERNAL ssize_t post(struct mailbox *outbox, int seat, enum link link, const void *bytes, size_t size);
INTERNAL ssize_t nothing_yet(void);
INTERNAL int placeholder(void);
INTERNAL struct sockaddr_in seat_address(int seat);
INTERNAL int seat_at(const struct sockaddr *address);

extern INTERNAL int stream_socket, datagram_socket;
