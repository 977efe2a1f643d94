target_sources(gpuwhy_watch_objects PRIVATE
    caller.c calls.c cupti.c diagnose.c driver.c failed_start.c find_cupti.c inject.c log.c
    questions.c start.c rules/calls.c rules/launch.c rules/log.c)
target_sources(gpuwhy_internal PRIVATE rules/log.c)
