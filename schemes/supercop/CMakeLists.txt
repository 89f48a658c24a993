# `pqbatch export supercop` copies from these, so they travel with the package.
if(NOT PQBATCH_TARGET)
  set(sources ${PQBATCH_NATIVE_DIR}/sources)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/batching ${PROJECT_SOURCE_DIR}/schemes
          DESTINATION ${sources} FILES_MATCHING PATTERN *.h)
  install(FILES folders.toml saber.cpp slhdsa.cpp DESTINATION ${sources}/schemes/supercop)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${sources})
endif()
