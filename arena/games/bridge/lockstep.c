/* A virtual clock, seeded dice, and the channel on which Python steps an engine. */
#include "lockstep.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

static struct lockstep before_attaching; /* other libraries ask for the time while they load */
struct lockstep *lockstep = &before_attaching;
static int go, done;
static __thread uint64_t rolls;

void fail(const char *why) {
    fprintf(stderr, "bridge: %s\n", why);
    _exit(70);
}

__attribute__((constructor(101))) static void attach(void) {
    const char *channel = getenv("ARENA_CHANNEL");
    int page, parent;
    if (!channel || sscanf(channel, "%d %d %d %d", &page, &go, &done, &parent) != 4) fail("no channel");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) fail("the arena has gone");
    lockstep = mmap(0, lseek(page, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    if (lockstep == MAP_FAILED) fail("cannot map the page");
    unsetenv("LD_PRELOAD");
}

void end_step(void) {
    char token = 0;
    ssize_t got = write(done, &token, 1);
    if (got == 1) do got = read(go, &token, 1); while (got < 0 && errno == EINTR);
    if (got != 1) _exit(0);
    rolls = 0;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    *now = (struct timeval){lockstep->micros / 1000000, lockstep->micros % 1000000};
    return 0;
}

time_t time(time_t *out) {
    time_t now = lockstep->micros / 1000000;
    return out ? (*out = now) : now;
}

static uint64_t scramble(uint64_t x) { /* SplitMix64's output function */
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* The dice start afresh at each step, so that whatever drawing rolls cannot change the game. */
int rand(void) {
    return scramble(scramble(scramble(lockstep->seed) + lockstep->micros) + ++rolls * 0x9e3779b97f4a7c15) >> 33;
}
