target_sources(gpuwhy_watch_objects PRIVATE
    exception.c frames.c interpreter.c layout.c lines.c mark.c spell.c uncaught.c)
