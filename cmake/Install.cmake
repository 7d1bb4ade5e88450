# What `cmake --install` puts under the prefix. The headers are internal, and stay out.
include(GNUInstallDirs)

get_property(modules GLOBAL PROPERTY DIFFDVR_MODULES)
# Libraries outside the system's folders, as in a conda environment, are still found.
set_target_properties(diffdvr ${modules} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The executable looks for its modules in ../lib/diffdvr, so these two folders are fixed.
install(TARGETS diffdvr ${modules} RUNTIME DESTINATION bin LIBRARY DESTINATION lib/diffdvr)
install(DIRECTORY configs volumes scripts/slurm DESTINATION "${CMAKE_INSTALL_DATADIR}/diffdvr" USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
