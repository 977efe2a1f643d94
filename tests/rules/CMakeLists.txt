unit_test(rules.launch SOURCES test_launch.c)
unit_test(rules.program SOURCES test_program.c)
unit_test(rules.driver_logs SOURCES test_driver_logs.c)
