# The library that `gpuwhy run` has the drivers load into another program. It has a private copy of
# the error core, so it does not disturb a program that uses gpuwhy itself.
add_library(gpuwhy_watch_objects OBJECT)
target_sources(gpuwhy_watch_objects PRIVATE
    channel.c flights.c frames.c heap.c held.c modules.c peek.c rank.c recall.c report.c requests.c room.c
    site.c thread.c unwind.c)
target_include_directories(gpuwhy_watch_objects PUBLIC ..)
target_link_libraries(gpuwhy_watch_objects PUBLIC gpuwhy_static)
# The shared unwinder has a lock, once a compiler in the process has registered its code with it.
target_link_options(gpuwhy_watch_objects INTERFACE -static-libgcc LINKER:--wrap=_Unwind_Find_FDE)

add_library(gpuwhy_watch MODULE)
target_link_libraries(gpuwhy_watch PRIVATE gpuwhy_watch_objects)

set_target_properties(gpuwhy_watch PROPERTIES OUTPUT_NAME gpuwhy-watch
                      LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
# Binding a function late takes kilobytes of stack.
target_link_options(gpuwhy_watch PRIVATE LINKER:-z,now LINKER:-z,nodelete
                    LINKER:--as-needed LINKER:-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)

# What the command shares with it.
target_sources(gpuwhy_internal PRIVATE channel.c frames.c rank.c)

add_subdirectory(cuda)
add_subdirectory(libraries)
add_subdirectory(opencl)
add_subdirectory(python)
