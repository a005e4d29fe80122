# cmake -DFOLDER=folder -DFILES=a,b -DOUTPUT=file.cc -DNAME=Name -P embed.cmake
# Writes a source file that defines pinnace::Name(file), which returns a file's bytes, or an empty
# string for a name that is not in FILES.
string(REPLACE "," ";" files "${FILES}")
foreach(file IN LISTS files)
  file(READ ${FOLDER}/${file} hex HEX)
  file(SIZE ${FOLDER}/${file} size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND cases "  if (file == \"${file}\") return {\"${escaped}\", ${size}};\n")
endforeach()
file(WRITE ${OUTPUT} "#include <string_view>
namespace pinnace {
std::string_view ${NAME}(std::string_view file) {
${cases}  return {};
}
}
")
