target_sources(gpuwhy_objects PRIVATE files.c near.c setting.c)
target_sources(gpuwhy_internal PRIVATE child.c proc.c)
