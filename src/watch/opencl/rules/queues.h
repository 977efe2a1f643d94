/* The rules for devices, queues and events. */
#ifndef GWI_WATCH_OPENCL_RULES_QUEUES_H
#define GWI_WATCH_OPENCL_RULES_QUEUES_H

#include "watch/opencl/rules/opencl.h"

gw_status gwi_cl_check_device_type(cl_device_type type);

/* `present` is the types of all that the platform has. */
gw_status gwi_cl_no_such_device(const char *platform, cl_device_type wanted,
                                cl_device_type present);

/* `owner` is such as "the context". */
gw_status gwi_cl_foreign_device(const char *role, const char *name, const char *owner);

/* `other` is what gives the context its platform. */
gw_status gwi_cl_check_platform(cl_uint index, bool same, const char *other);

gw_status gwi_cl_check_available(cl_uint index, bool available);

gw_status gwi_cl_check_partition(const uint64_t *properties, cl_uint compute_units,
                                 cl_uint most_parts);

gw_status gwi_cl_check_queue_properties(cl_command_queue_properties wanted,
                                        cl_command_queue_properties on_host,
                                        cl_command_queue_properties on_device);
gw_status gwi_cl_check_queue_list(const uint64_t *pairs);
gw_status gwi_cl_check_queue_size(cl_command_queue_properties properties, uint64_t size,
                                  cl_uint limit);

/* `maker` is the call that made the event, and `kernel` what it launched, or NULL. */
gw_status gwi_cl_failed_event(const char *role, const char *maker, const char *kernel,
                              cl_int status);
gw_status gwi_cl_check_profiling(const char *maker, bool queue_profiles, cl_int status);
gw_status gwi_cl_check_user_status(const char *maker, cl_int now, cl_int wanted);

#endif
