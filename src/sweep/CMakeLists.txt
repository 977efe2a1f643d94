target_sources(gpuwhy_internal PRIVATE show.c sweep.c trial.c verdict.c)
