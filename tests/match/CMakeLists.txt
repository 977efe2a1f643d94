if(NOT GPUWHY_SANITIZE MATCHES "thread") # it has one thread, and is slow under TSan
  unit_test(match.lookup SOURCES test_lookup.c)
endif()
unit_test(match.finds_everything SOURCES test_finds_everything.c PLAIN)
foreach(name one_reader spelling_rows)
  command_test(match.${name} PLAIN
               COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
endforeach()
