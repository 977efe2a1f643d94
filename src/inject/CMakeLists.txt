target_sources(gpuwhy_objects PRIVATE calls.c plan.c)
