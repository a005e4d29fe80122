# cmake -DINPUT=file -DOUTPUT=file.cc -DNAME=kName -P embed.cmake
# Writes a source file that defines pinnace::kName and pinnace::kNameSize as the input's bytes.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE ${OUTPUT} "namespace pinnace {
extern const char ${NAME}[] = \"${escaped}\";
extern const unsigned long ${NAME}Size = sizeof(${NAME}) - 1;
}
")
