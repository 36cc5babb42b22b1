name: Set up skills
description: Installs skills, restores a project's plugins from its lock, and verifies them.
inputs:
  base-url:
    description: The address of a release of skills, which holds SHA256SUMS and the downloads.
    required: true
  working-directory:
    description: The folder that holds skills.json.
    default: .
runs:
  using: composite
  steps:
    - if: runner.os != 'Windows'
      shell: bash
      env:
        BASE_URL: ${{ inputs.base-url }}
      run: |
        sh "$GITHUB_ACTION_PATH/../../../packaging/install.sh" "$BASE_URL" "$RUNNER_TEMP/skills-bin"
        echo "$RUNNER_TEMP/skills-bin" >>"$GITHUB_PATH"
    - if: runner.os == 'Windows'
      shell: pwsh
      env:
        BASE_URL: ${{ inputs.base-url }}
      run: |
        & "$env:GITHUB_ACTION_PATH/../../../packaging/install.ps1" $env:BASE_URL "$env:RUNNER_TEMP/skills-bin"
        Add-Content $env:GITHUB_PATH "$env:RUNNER_TEMP/skills-bin"
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        skills install --frozen
        skills verify
