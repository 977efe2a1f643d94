target_sources(gpuwhy_watch_objects PRIVATE
    attributes.c compilers.c demands.c generators.c hip.c matrices.c messages.c outcomes.c)
