/* Preloaded into bzflag. A step is one pass of its loop: read the inbox, take input, move, draw, report. */
#include "client.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int seat, frame_over;

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    seat = atoi(getenv("ARENA_SEAT"));
    return post(&PAGE->outbox, seat, CONNECT, "", 0);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags) {
    return post(&PAGE->outbox, seat, STREAM, bytes, size);
}

ssize_t sendto(int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size) {
    return post(&PAGE->outbox, seat, DATAGRAM, bytes, size);
}

static ssize_t receive(enum link link, void *bytes, size_t room) {
    const struct envelope *letter = first_letter(&PAGE->inbox);
    return letter && letter->link == link ? take(&PAGE->inbox, bytes, room) : nothing_yet();
}

ssize_t recv(int fd, void *bytes, size_t room, int flags) {
    while (datagram_socket < 0 && !first_letter(&PAGE->inbox)) end_step(); /* the handshake blocks */
    return receive(STREAM, bytes, room);
}

/* The client reports its pose after a frame and then looks for datagrams, so a step ends here. */
ssize_t recvfrom(int fd, void *restrict bytes, size_t room, int flags, __SOCKADDR_ARG from, socklen_t *restrict size) {
    if (frame_over) end_step();
    frame_over = 0;
    return receive(DATAGRAM, bytes, room);
}

void SDL_GL_SwapWindow(void *window) { frame_over = 1; }

/* A client whose window is hidden sleeps instead of drawing. */
int usleep(useconds_t micros) { frame_over = 1; return 0; }

uint32_t SDL_GetMouseState(int *x, int *y) {
    if (x) *x = PAGE->mouse_x;
    if (y) *y = PAGE->mouse_y;
    return 0;
}

void SDL_PumpEvents(void) {}

int SDL_PollEvent(void *event) {
    if (!PAGE->event_count) return 0;
    if (!event) return 1;
    memcpy(event, PAGE->events[0], EVENT_BYTES);
    memmove(PAGE->events[0], PAGE->events[1], --PAGE->event_count * EVENT_BYTES);
    return 1;
}
