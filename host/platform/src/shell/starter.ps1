# Runs the script that shell.rs has put in the environment, and exits as bash would: with the status of
# its last command. These lines are joined into one, so each statement ends with a semicolon.

$ProgressPreference = 'SilentlyContinue';
# Constrained language mode refuses these.
try {
    $OutputEncoding = [Text.UTF8Encoding]::new($false);
    [Console]::OutputEncoding = $OutputEncoding;
} catch {};
if ($PSVersionTable.PSVersion.Major -lt 6) {
    # Or it would read files in the local code page, and > would write UTF-16.
    $PSDefaultParameterValues['*:Encoding'] = 'utf8';
};

$PalisadeScript = '';
for ($PalisadePiece = 0; $PalisadePiece -lt [int]$env:PALISADE_SCRIPT_PIECES; $PalisadePiece++) {
    $PalisadeScript += (Get-Item ('Env:PALISADE_SCRIPT_' + $PalisadePiece)).Value;
};
Remove-Item Env:PALISADE_SCRIPT_*;

$Error.Clear();
$global:PalisadeWorked = $null;
# Only a statement of the script's own can see whether the one before it worked. A `try` around this would
# end the script at errors that it otherwise goes on after.
Invoke-Expression ($PalisadeScript + [char]10 + [char]10 + ';$global:PalisadeWorked = $?') | Out-Default;
$PalisadeParsed = $?;
if ($null -eq $PalisadeWorked) { $global:PalisadeWorked = $PalisadeParsed };

if ($PalisadeWorked) { exit 0 };
if ($LASTEXITCODE) { exit $LASTEXITCODE };
# Windows PowerShell takes any error output of a program under 2>&1 for a failure.
if ($Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 };
exit 1;
