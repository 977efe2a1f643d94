add_executable(gpuwhy_command answer.c cli.c devices.c doctor.c explain.c inspect.c list.c main.c run.c scan.c sweep.c verdict.c)
set_target_properties(gpuwhy_command PROPERTIES OUTPUT_NAME gpuwhy EXPORT_NAME command)
add_executable(gpuwhy::command ALIAS gpuwhy_command) # the same name under FetchContent
target_link_libraries(gpuwhy_command PRIVATE gpuwhy_internal)
target_link_options(gpuwhy_command PRIVATE LINKER:--as-needed)
add_dependencies(gpuwhy_command gpuwhy_watch gpuwhy_preload gpuwhy_witness)
