/* CUDA reads CUDA_VISIBLE_DEVICES up to the first entry that names no GPU. */
#ifndef GWI_DOCTOR_JUDGE_VISIBLE_DEVICES_H
#define GWI_DOCTOR_JUDGE_VISIBLE_DEVICES_H

#include "doctor/judge/machine.h"

/* If the variable accounts for this failure to start, explains it and returns true. */
bool gwi_blame_visible_devices(gw_status failure, const gwi_machine *machine);

/* Fails if CUDA started, but with fewer GPUs than the variable asks for. */
gw_status gwi_check_visible_devices(const gwi_machine *machine);

#endif
