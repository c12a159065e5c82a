/* FreedroidRPG's part of the shared page. engine.py is the other end. */
#pragma once
#include "lockstep.h"

enum why { RETURNED, FRAME, POLL, WAIT };
enum { MOST_CALLS = 256, MOST_CALLERS = 48 };

struct call { void *function; long whole[6]; float real[4]; };

struct page {
    void *main, *screen;
    long why, depth, callers; /* why it stopped, inside how many calls, and the length of `stack` */
    long frames;              /* of the main loop, to play before it stops again */
    long entering;            /* set: the next poll comes from the main loop */
    long drawing;
    long key, pumps;          /* a key that is held down for so many looks at the keyboard */
    long mouse_x, mouse_y, mouse_buttons;
    long saves, failed_saves, loads;
    long calls;
    unsigned char event[24];  /* an SDL_Event, if its first byte is not zero */
    void *stack[MOST_CALLERS];
    long results[MOST_CALLS];
    struct call call[MOST_CALLS];
};

#define page ((struct page *)GAME_PAGE)
