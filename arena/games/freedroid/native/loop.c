/* Stops the engine wherever it asks for input, and there makes the calls that Python wants. Also its clock. */
#include "page.h"

#include <execinfo.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FRAME_MICROS = 50000, SPINNING = 1000 };
static int looks_at_clock;
static __thread int on_main_thread;

__attribute__((constructor)) static void note_main_thread(void) { on_main_thread = 1; }

static void pass_time(long micros) {
    lockstep->micros += micros;
    looks_at_clock = 0;
}

/* A call may itself come to ask for input, so this nests. */
static void serve(enum why why) {
    if (why != FRAME) page->callers = backtrace(page->stack, MOST_CALLERS);
    for (;; why = RETURNED) {
        page->why = why;
        end_step();
        long calls = page->calls;
        if (!calls) return;
        page->calls = 0;
        page->depth++;
        for (long i = 0; i < calls; i++) {
            struct call c = page->call[i];
            long (*function)(long, long, long, long, long, long, float, float, float, float) = c.function;
            long *w = c.whole;
            float *r = c.real;
            page->results[i] = function(w[0], w[1], w[2], w[3], w[4], w[5], r[0], r[1], r[2], r[3]);
        }
        page->depth--;
    }
}

static int hand_over(void *event) {
    if (!page->event[0]) return 0;
    memcpy(event, page->event, sizeof page->event);
    page->event[0] = 0;
    return 1;
}

int SDL_WaitEvent(void *event) {
    do serve(WAIT); while (!hand_over(event));
    return 1;
}

/* Every screen polls from deeper in the stack than the main loop does. A queue holds one event at most. */
int SDL_PollEvent(void *event) {
    static void *main_loop;
    static int drained = 1;
    if (!drained) return !(drained = 1);
    if (page->entering) main_loop = __builtin_frame_address(0), page->entering = 0;
    if (main_loop != __builtin_frame_address(0)) serve(POLL);
    else {
        while (!page->frames) serve(FRAME);
        page->frames--;
    }
    return !(drained = !hand_over(event));
}

void SDL_PumpEvents(void) {
    static unsigned char *keys;
    static long held;
    if (!keys) keys = ((unsigned char *(*)(int *))dlsym(RTLD_NEXT, "SDL_GetKeyState"))(0);
    keys[held] = 0;
    keys[held = page->key] = page->pumps > 0;
    if (page->pumps > 0) page->pumps--;
}

unsigned char SDL_GetMouseState(int *x, int *y) {
    if (x) *x = page->mouse_x;
    if (y) *y = page->mouse_y;
    return page->mouse_buttons;
}

uint32_t SDL_GetTicks(void) {
    static int64_t start;
    if (!start) start = lockstep->micros;
    if (on_main_thread && ++looks_at_clock > SPINNING) lockstep->micros += 1000;
    return (lockstep->micros - start) / 1000;
}

/* SDL's timer thread has no timers to serve, and must not move the clock. */
void SDL_Delay(uint32_t milliseconds) {
    if (on_main_thread) pass_time(1000L * milliseconds);
    else sleep(1);
}

uint32_t SDL_framerateDelay(void *manager) { return 0; }
int SDL_Flip(void *screen) { return pass_time(FRAME_MICROS), 0; }
void SDL_UpdateRect(void *screen, int x, int y, unsigned width, unsigned height) { pass_time(FRAME_MICROS); }

/* Lua's generator */
long random(void) { return rand(); }

/* Left to itself, the dummy driver has 256 colours. */
void *SDL_SetVideoMode(int width, int height, int bits, uint32_t flags) {
    NEXT(SDL_SetVideoMode);
    page->main = dlsym(RTLD_DEFAULT, "main");
    return page->screen = next(width, height, 32, flags);
}

int SDL_UpperBlit(void *from, void *from_rect, void *to, void *to_rect) {
    NEXT(SDL_UpperBlit);
    return to == page->screen && !page->drawing ? 0 : next(from, from_rect, to, to_rect);
}

int SDL_FillRect(void *to, void *rect, uint32_t colour) {
    NEXT(SDL_FillRect);
    return to == page->screen && !page->drawing ? 0 : next(to, rect, colour);
}
