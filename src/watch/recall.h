/* Tells a program that uses gpuwhy itself whether the command has shown the failure that one of its
 * checks is about to print. */
#ifndef GWI_WATCH_RECALL_H
#define GWI_WATCH_RECALL_H

#include "error/driver.h"
#include "watch/protocol.h"

/* Takes each failure of this thread, shown or not. */
void gwi_remember_failure(gwi_ref note);

/* For the library's `recall` hook. The two may be of different releases, so a change to the
 * parameters needs a new name. `call` is the check's text, and the status is the library's own. */
__attribute__((visibility("default"))) bool gpuwhy_recall_1(gw_status failure, const char *call,
                                                            gwi_shown *shown);

#endif
