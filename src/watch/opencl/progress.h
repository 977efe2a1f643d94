/* Which of a queue's launches and transfers have ended, as far as the program has learnt it. */
#ifndef GWI_WATCH_OPENCL_PROGRESS_H
#define GWI_WATCH_OPENCL_PROGRESS_H

#include "watch/flights.h"
#include "watch/opencl/call.h"

/* The flight of the call's command, with its queue and its site. */
void gwi_cl_start_flight(const gwi_cl_call *call, gwi_flight *flight);

/* After a command with an event or a wait list that the driver has taken. `event` may be NULL. */
void gwi_cl_note_command(const gwi_cl_call *call, const cl_event *event);

void gwi_cl_note_ended(const gwi_cl_object *event);

/* Gives the queue's launches, and forgets them. */
gwi_launched gwi_cl_take_launches(const void *queue);

#endif
