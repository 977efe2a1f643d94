core_sources(call.c check.c copy.c details.c fault.c format.c handler.c json_write.c log.c
             platform.c reclaim.c record.c retry.c ring.c status.c text.c)
target_sources(gpuwhy_objects PRIVATE amend.c json_read.c)
