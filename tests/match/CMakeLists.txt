if(NOT GPUWHY_SANITIZE MATCHES "thread") # it has one thread, and is slow under TSan
  unit_test(match.lookup SOURCES test_lookup.c)
endif()
unit_test(match.finds_everything SOURCES test_finds_everything.c PLAIN)
command_test(match.one_reader PLAIN
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_one_reader.py)
