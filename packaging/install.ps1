<#
.SYNOPSIS
Downloads skills for Windows from the release at BaseUrl, checks it against the release's SHA256SUMS, and unpacks it
into Folder. With -AddToPath, it also adds Folder to your PATH.
#>
param(
  [Parameter(Mandatory)][string]$BaseUrl,
  [string]$Folder = "$env:LOCALAPPDATA\Programs\skills",
  [switch]$AddToPath
)
$ErrorActionPreference = 'Stop'
# The progress bar makes a download many times slower in Windows PowerShell.
$ProgressPreference = 'SilentlyContinue'

[string]$Folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Folder)
[string]$scratch = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
$null = New-Item -ItemType Directory $scratch

function Save-ReleaseFile([string]$Name) {
  [string]$file = Join-Path $scratch $Name
  try {
    Invoke-WebRequest -UseBasicParsing -Uri "$($BaseUrl.TrimEnd('/'))/$Name" -OutFile $file
  } catch {
    throw "Cannot download ${Name}: $($_.Exception.Message) Check the base URL."
  }
  $file
}

try {
  [string]$sums = Get-Content -Raw -LiteralPath (Save-ReleaseFile 'SHA256SUMS')
  if ($sums -notmatch '(?m)^([0-9a-f]{64})  (skills-[0-9A-Za-z.+-]+-windows-x86_64)\.zip\r?$') {
    throw 'SHA256SUMS lists no download for Windows. Check the base URL.'
  }
  [string]$sum = $Matches[1]
  [string]$name = $Matches[2]
  [string]$archive = Save-ReleaseFile "$name.zip"
  if ((Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash -ne $sum) {
    throw "$name.zip does not match its sum in SHA256SUMS, so nothing was installed. Try again, or tell its publisher."
  }
  Expand-Archive -LiteralPath $archive -DestinationPath $scratch
  $null = New-Item -ItemType Directory -Force $Folder
  Get-ChildItem -LiteralPath (Join-Path $scratch $name) | Copy-Item -Destination $Folder -Recurse -Force
} finally {
  Remove-Item -Recurse -Force -LiteralPath $scratch
}

Write-Output "Installed $name in $Folder."
if ($AddToPath) {
  # Read unexpanded, so that entries such as %USERPROFILE%\bin stay as they are.
  [string]$path = (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
  if ($path.Split(';') -notcontains $Folder) {
    Set-ItemProperty 'HKCU:\Environment' Path "$path;$Folder".TrimStart(';') -Type ExpandString
    # Setting any variable this way tells running programs to read them all again.
    [Environment]::SetEnvironmentVariable('SKILLS_INSTALLING', $null, 'User')
  }
  Write-Output 'Open a new terminal to run skills by name.'
} else {
  Write-Output 'Add that folder to your PATH, or run this again with -AddToPath.'
}
