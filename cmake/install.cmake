# The built tree is laid out as an installed one, and the program finds its parts from its own
# place, so installing is copying. That is also why the folder names are not GNUInstallDirs'.
set(readable OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
set(runnable ${readable} OWNER_EXECUTE GROUP_EXECUTE WORLD_EXECUTE)

install(PROGRAMS ${OVERLAB_BIN_DIR}/overlab DESTINATION bin)
# Another toolkit's runners, or a lab that the course has dropped, must not stay behind from an
# earlier install.
install(CODE [[file(REMOVE_RECURSE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/overlab"
                                   "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/overlab/source"
                                   "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/overlab/course")]])
install(DIRECTORY ${OVERLAB_LIB_DIR} DESTINATION lib FILE_PERMISSIONS ${runnable})
install(DIRECTORY ${OVERLAB_SHARE_DIR} DESTINATION share FILE_PERMISSIONS ${readable}
        REGEX "/(run|get-nvcc|prairielearn/entrypoint)$" PERMISSIONS ${runnable})
install(FILES completion/overlab.bash DESTINATION share/bash-completion/completions RENAME overlab)
install(FILES completion/_overlab DESTINATION share/zsh/site-functions)
install(FILES LICENSE README.md DESTINATION share/doc/overlab OPTIONAL)
install(DIRECTORY docs DESTINATION share/doc/overlab OPTIONAL)

set(CPACK_GENERATOR TGZ)
# Unlike what `./run package` makes, this archive needs the libraries that the build used.
set(CPACK_PACKAGE_FILE_NAME overlab-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
