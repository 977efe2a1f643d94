#include "run/icd_visits.h"

#include "doctor/gather/gather.h"

#include <sys/inotify.h>
#include <unistd.h>

static int events = -1;

void gwi_watch_icds(void) {
    gwi_path place = gwi_place_of_icds("");
    if (gwi_exists(place.text, "") && (events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) >= 0)
        inotify_add_watch(events, place.text, IN_OPEN);
}

unsigned gwi_count_icd_visits(void) {
    static unsigned visits;
    static char unread[1 << 16];
    if (events >= 0 && read(events, unread, sizeof unread) > 0)
        visits++;
    return visits;
}
