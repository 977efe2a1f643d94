/* --check-memory's guards around buffers and SVM, as the rest of the layer sees them.
 *
 * They are a second table of functions, below the wrappers. It gives the driver larger objects than
 * the program asked for, and answers queries as if it had not. */
#ifndef GWI_WATCH_OPENCL_GUARDS_H
#define GWI_WATCH_OPENCL_GUARDS_H

#include "watch/opencl/call.h"

/* Call the functions below only if this is set. */
extern bool gwi_cl_has_guards;

/* Takes the driver's table, and leaves its own in that place. */
void gwi_cl_install_guards(cl_icd_dispatch *table);

/* Around each of the program's calls. A command may have to wait for another thread's close look.
 */
void gwi_cl_enter_guards(gwi_cl_call *call);
void gwi_cl_leave_guards(const gwi_cl_call *call);

/* Gives back an object of OpenGL or EGL, or NULL. */
static inline cl_mem gwi_cl_count_shared(cl_mem made) {
    gwi_run->unguarded[GWI_UNGUARDED_GL_OBJECT] += made != NULL;
    return made;
}

/* After the program has learnt that work has ended. */
void gwi_cl_check_guards(void);

#endif
