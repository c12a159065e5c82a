/* Preloaded into bzfs. A step ends when the server has read its inbox and answered. */
#include "network.h"

#include <errno.h>
#include <sys/select.h>

struct page { struct mailbox inbox, outboxes[MOST_SEATS]; };
#define PAGE ((struct page *)GAME_PAGE)

static int seat_sockets[MOST_SEATS];

static int socket_of(const struct envelope *letter) {
    return letter->link == CONNECT ? stream_socket
         : letter->link == DATAGRAM ? datagram_socket : seat_sockets[letter->seat];
}

static const struct envelope *letter_for(int fd) {
    const struct envelope *letter = first_letter(&PAGE->inbox);
    return letter && socket_of(letter) == fd ? letter : 0;
}

/* The server sends its waiting datagrams only on a pass with nothing to read, so it gets one before a step ends. */
int select(int count, fd_set *restrict reads, fd_set *restrict writes, fd_set *restrict errors,
           struct timeval *restrict timeout) {
    static int had_idle_pass;
    if (had_idle_pass) end_step();
    const struct envelope *letter = first_letter(&PAGE->inbox);
    had_idle_pass = !letter;
    FD_ZERO(reads);
    FD_ZERO(writes);
    if (letter) FD_SET(socket_of(letter), reads);
    return !!letter;
}

int accept(int fd, __SOCKADDR_ARG address, socklen_t *restrict size) {
    int seat = first_letter(&PAGE->inbox)->seat;
    take(&PAGE->inbox, &(char){0}, 0);
    *address.__sockaddr_in__ = seat_address(seat);
    return seat_sockets[seat] = placeholder();
}

int shutdown(int fd, int how) { fail("the server dropped a client"); }

ssize_t recv(int fd, void *bytes, size_t room, int flags) {
    return letter_for(fd) ? take(&PAGE->inbox, bytes, room) : nothing_yet();
}

ssize_t recvfrom(int fd, void *restrict bytes, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *restrict size) {
    const struct envelope *letter = letter_for(fd);
    if (!letter) return nothing_yet();
    *from.__sockaddr_in__ = seat_address(letter->seat);
    return take(&PAGE->inbox, bytes, room);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags) {
    for (int seat = 0; seat < MOST_SEATS; seat++)
        if (seat_sockets[seat] == fd) return post(&PAGE->outboxes[seat], seat, STREAM, bytes, size);
    errno = ENOTCONN;
    return -1;
}

ssize_t sendto(int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size) {
    int seat = seat_at(to.__sockaddr__);
    return seat >= 0 && seat < MOST_SEATS ? post(&PAGE->outboxes[seat], seat, DATAGRAM, bytes, size) : (ssize_t)size;
}

/* The server would look up each client's name before it lets the client in. */
void ares_gethostbyaddr(void *channel, const void *address, int size, int family,
                        void (*answer)(void *, int, int, void *), void *asker) {
    answer(asker, 4 /* ARES_ENOTFOUND */, 0, 0);
}
