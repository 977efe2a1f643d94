target_sources(gpuwhy_watch_objects PRIVATE
    allowance.c buffers.c contents.c faults.c guarded.c launches.c look.c marks.c pages.c queries.c
    quiet.c readbacks.c records.c signals.c stand_ins.c steps.c svm.c table.c used.c)
