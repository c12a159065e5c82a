/* The part of a bridge that every game shares. channel.py is the other end. */
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>

/* Declares `next`: the function that this one stands in for. */
#define NEXT(name) static __typeof__(name) *next; if (!next) next = dlsym(RTLD_NEXT, #name)
#define INTERNAL __attribute__((visibility("hidden")))

/* The page is memory shared with Python. It starts with this; the game's own part follows. */
struct lockstep { int64_t micros; uint64_t seed; };

extern INTERNAL struct lockstep *lockstep;
#define GAME_PAGE ((void *)(lockstep + 1))

/* Ends a step, and returns when Python starts the next. */
INTERNAL void end_step(void);
INTERNAL _Noreturn void fail(const char *why);
