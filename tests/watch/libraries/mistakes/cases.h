/* A program's argument names a case. A mistake first prints its own line's number. */
#ifndef CASES_H
#define CASES_H

#include <stdio.h>
#include <string.h>

#define CASE(name) if (strcmp(wanted, name) == 0)
#define MISTAKE(call) return printf("%d\n", __LINE__), fflush(stdout), (int)(call)

static int make(const char *wanted);

int main(int count, char **words) {
    int status = make(words[count - 1]);
    if (status)
        fprintf(stderr, "status %d\n", status);
    return status != 0;
}

#endif
