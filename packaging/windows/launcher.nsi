; annsim.exe: opens the window with no console, from wherever its folder is.
Target amd64-unicode
Name "annsim"
OutFile "${OUTPUT}"
Icon "${FOLDER}/annsim-runtime/annsim.ico"
RequestExecutionLevel user
SilentInstall silent
VIProductVersion "${VERSION}.0"
VIAddVersionKey FileDescription "annsim"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"

!include FileFunc.nsh

Section
  ${GetParameters} $0
  Exec '"$EXEDIR\annsim-runtime\pythonw.exe" -I -m annsim $0'
SectionEnd
