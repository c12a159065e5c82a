#include "network.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { FIRST_PORT = 0x4040 }; /* bzfs ignores a port that is under 1024 in either byte order */

int stream_socket = -1, datagram_socket = -1;
static uint32_t letter_start, letter_taken;

const struct envelope *first_letter(struct mailbox *inbox) {
    return letter_start < inbox->used ? (const void *)(inbox->bytes + letter_start) : 0;
}

ssize_t take(struct mailbox *inbox, void *bytes, size_t room) {
    const struct envelope *letter = first_letter(inbox);
    size_t left = letter->size - letter_taken, size = left < room ? left : room;
    memcpy(bytes, (const uint8_t *)(letter + 1) + letter_taken, size);
    letter_taken += size;
    if (size == left) {
        letter_start += sizeof *letter + letter->size;
        letter_taken = 0;
        if (letter_start == inbox->used) letter_start = inbox->used = 0;
    }
    return size;
}

ssize_t post(struct mailbox *outbox, int seat, enum link link, const void *bytes, size_t size) {
    struct envelope envelope = {seat, link, size};
    if (size > UINT16_MAX || outbox->used + sizeof envelope + size > MAILBOX_BYTES) fail("a mailbox is full");
    memcpy(outbox->bytes + outbox->used, &envelope, sizeof envelope);
    memcpy(outbox->bytes + outbox->used + sizeof envelope, bytes, size);
    outbox->used += sizeof envelope + size;
    return size;
}

ssize_t nothing_yet(void) { errno = EAGAIN; return -1; }

/* A descriptor that fcntl, select and close accept, and that leads nowhere. */
int placeholder(void) { return open("/dev/null", O_RDWR); }

struct sockaddr_in seat_address(int seat) {
    return (struct sockaddr_in){AF_INET, htons(FIRST_PORT + seat), {htonl(INADDR_LOOPBACK)}};
}

int seat_at(const struct sockaddr *address) {
    return ntohs(((const struct sockaddr_in *)address)->sin_port) - FIRST_PORT;
}

/* The game has one socket of each type. Any other, such as a download's, is refused. */
int socket(int domain, int type, int protocol) {
    int *slot = type == SOCK_STREAM ? &stream_socket : &datagram_socket;
    if (domain != AF_INET || *slot >= 0) { errno = EACCES; return -1; }
    return *slot = placeholder();
}

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) { return 0; }
int listen(int fd, int backlog) { return 0; }
int setsockopt(int fd, int level, int option, const void *value, socklen_t size) { return 0; }
int getsockname(int fd, __SOCKADDR_ARG address, socklen_t *restrict size) { return 0; }

/* Both programs look up the machine's name, and a DNS server would be asked for any that is not a number. */
int gethostname(char *name, size_t room) { return strncpy(name, "127.0.0.1", room), 0; }

/* Nothing is ever downloaded, and both programs ask on every pass of their loops. */
int curl_multi_perform(void *transfers, int *running) { return *running = 0; }
