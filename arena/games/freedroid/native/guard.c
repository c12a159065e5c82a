/* The save guard: whatever asks, the engine can change only the files of the two scratch slots. It also counts. */
#include "page.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after(const char *text, const char *start) {
    return text && !strncmp(text, start, strlen(start)) ? text + strlen(start) : 0;
}

static int writable(const char *path) {
    const char *name = after(after(path, getenv("HOME")), "/.freedroid_rpg/");
    return (after(name, "slot09.") || after(name, "slot10.")) && !strchr(name, '/');
}

/* The engine exits if it cannot open a save, so a forbidden write goes nowhere instead. */
static FILE *guarded(FILE *(*open)(const char *, const char *), const char *path, const char *mode) {
    int writing = strpbrk(mode, "wa+") != 0, allowed = !writing || writable(path);
    FILE *file = open(allowed ? path : "/dev/null", mode);
    const char *suffix = strstr(path, ".sav.gz");
    if (suffix && !writing) page->loads += file != 0;
    else if (suffix) ++*(allowed && file ? &page->saves : &page->failed_saves);
    return file;
}

static int refuse(void) { return errno = EACCES, -1; }

FILE *fopen(const char *restrict path, const char *restrict mode) { NEXT(fopen); return guarded(next, path, mode); }
FILE *fopen64(const char *restrict path, const char *restrict mode) { NEXT(fopen64); return guarded(next, path, mode); }
int rename(const char *from, const char *to) { NEXT(rename); return writable(from) && writable(to) ? next(from, to) : refuse(); }
int unlink(const char *path) { NEXT(unlink); return writable(path) ? next(path) : refuse(); }
int remove(const char *path) { NEXT(remove); return writable(path) ? next(path) : refuse(); }
int system(const char *command) { return refuse(); }
