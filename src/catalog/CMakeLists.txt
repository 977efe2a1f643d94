core_sources(catalog.c)
target_sources(gpuwhy_objects PRIVATE rules.c)
target_sources(gpuwhy_internal PRIVATE clues.c guide.c search.c words.c)
