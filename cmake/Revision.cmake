# Records the source's git revision when installing, for environment.json. Empty outside git.
install(CODE "
  set(revision \"\")
  if(EXISTS \"${PROJECT_SOURCE_DIR}/.git\")
    execute_process(COMMAND git describe --always --dirty --abbrev=12
                    WORKING_DIRECTORY \"${PROJECT_SOURCE_DIR}\" OUTPUT_VARIABLE revision ERROR_QUIET)
  endif()
  file(WRITE \"\${CMAKE_INSTALL_PREFIX}/${PQBATCH_NATIVE_DIR}/revision\" \"\${revision}\")")
