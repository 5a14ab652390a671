; The Windows installer, which needs no administrator. Build dist\rlsim first, and then: makensis packaging/installer.nsi
; It writes dist/rlsim-setup.exe, which installs silently when given /S.

Unicode true
!include MUI2.nsh
!searchparse /file ..\rlsim\__init__.py `__version__ = "` VERSION `"`

Name rlsim
OutFile ..\dist\rlsim-setup.exe
RequestExecutionLevel user
ManifestDPIAware true
BrandingText "rlsim ${VERSION}"
; There is no page to choose the folder, since uninstalling must not meet files that are not rlsim's.
InstallDir $LOCALAPPDATA\Programs\rlsim

!define LISTING Software\Microsoft\Windows\CurrentVersion\Uninstall\rlsim
!define FILE_TYPE Software\Classes\rlsim.file
!define OPEN_WITH Software\Classes\.json\OpenWithProgids

!define MUI_ICON ..\dist\rlsim.ico
!define MUI_UNICON ..\dist\rlsim.ico
!define MUI_FINISHPAGE_RUN $INSTDIR\rlsim.exe
!define MUI_WELCOMEPAGE_TEXT "This installs rlsim ${VERSION} for you alone, so it needs no administrator."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be opened for writing.
!macro RequireClosed PROGRAM
  ${DoWhile} ${FileExists} $INSTDIR\${PROGRAM}
    ClearErrors
    FileOpen $0 $INSTDIR\${PROGRAM} a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL "rlsim is still running. Close it, and try again." /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

; Nothing is removed until all of it can be.
!macro RemoveProgram
  !insertmacro RequireClosed rlsim.exe
  !insertmacro RequireClosed rlsim-console.exe
  Delete $INSTDIR\rlsim.exe
  Delete $INSTDIR\rlsim-console.exe
  RMDir /r $INSTDIR\_internal
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"  ; SHCNE_ASSOCCHANGED
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath $INSTDIR
  File /r ..\dist\rlsim\*
  WriteUninstaller $INSTDIR\uninstall.exe
  SetOutPath $DOCUMENTS  ; the folder that the shortcut starts in
  CreateShortcut $SMPROGRAMS\rlsim.lnk $INSTDIR\rlsim.exe

  ; Worlds and lessons are .json files. rlsim joins their "Open with" list, and does not take them from another program.
  WriteRegStr HKCU ${FILE_TYPE} "" "rlsim world or lesson"
  WriteRegStr HKCU ${FILE_TYPE}\DefaultIcon "" $INSTDIR\rlsim.exe,0
  WriteRegStr HKCU ${FILE_TYPE}\shell\open\command "" '"$INSTDIR\rlsim.exe" "%1"'
  WriteRegStr HKCU ${OPEN_WITH} rlsim.file ""
  !insertmacro TellExplorer

  WriteRegStr HKCU ${LISTING} DisplayName rlsim
  WriteRegStr HKCU ${LISTING} DisplayVersion ${VERSION}
  WriteRegStr HKCU ${LISTING} DisplayIcon $INSTDIR\rlsim.exe
  WriteRegStr HKCU ${LISTING} UninstallString '"$INSTDIR\uninstall.exe"'
  SectionGetSize 0 $0
  WriteRegDWORD HKCU ${LISTING} EstimatedSize $0
  WriteRegDWORD HKCU ${LISTING} NoModify 1
  WriteRegDWORD HKCU ${LISTING} NoRepair 1
SectionEnd

; Settings, recovery copies and the user's own files stay.
Section Uninstall
  !insertmacro RemoveProgram
  Delete $INSTDIR\uninstall.exe
  RMDir $INSTDIR
  RMDir /r $LOCALAPPDATA\rlsim\Cache
  RMDir $LOCALAPPDATA\rlsim  ; only if it is empty
  Delete $SMPROGRAMS\rlsim.lnk
  DeleteRegKey HKCU ${FILE_TYPE}
  DeleteRegValue HKCU ${OPEN_WITH} rlsim.file
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU ${OPEN_WITH}
  DeleteRegKey /ifnosubkeys /ifnovalues HKCU Software\Classes\.json
  DeleteRegKey HKCU ${LISTING}
  !insertmacro TellExplorer
SectionEnd
