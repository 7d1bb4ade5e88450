diffdvr_add_tests(report SOURCES page_test.cpp plot_test.cpp LIBRARIES diffdvr_report)
