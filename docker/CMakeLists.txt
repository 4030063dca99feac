# What `cmake --install` adds to the library. Every place is relative to the prefix, and the daemon
# finds voxsync and the web files from its own, so that an installation can be moved.
set(share ${PROJECT_BINARY_DIR}/share)
set(manual share/doc/voxsync)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME extras)

install(TARGETS voxsyncd voxsync DESTINATION bin COMPONENT programs)
install(DIRECTORY ${share}/voxsync ${share}/bash-completion ${share}/fish DESTINATION share)
install(FILES voxsyncd.service DESTINATION lib/systemd/system)
install(DIRECTORY ../docs DESTINATION ${manual})
install(FILES ../README.md NOTICE DESTINATION ${manual})
file(GLOB examples *.conf)
install(FILES ${examples} DESTINATION ${manual}/docker)

if(VOXSYNC_DEB)
  include(debian/package.cmake)
else()
  install(DIRECTORY ${share}/man ${share}/zsh DESTINATION share)
  install(FILES ../CHANGELOG.md ../LICENSE DESTINATION ${manual})
endif()
