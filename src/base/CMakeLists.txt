target_sources(gpuwhy_objects PRIVATE near.c)
target_sources(gpuwhy_internal PRIVATE proc.c)
