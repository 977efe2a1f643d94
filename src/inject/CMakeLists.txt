target_sources(gpuwhy_objects PRIVATE calls.c memory_limit.c plan.c)
