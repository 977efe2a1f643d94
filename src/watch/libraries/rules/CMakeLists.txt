target_sources(gpuwhy_watch_objects PRIVATE rules.c)
