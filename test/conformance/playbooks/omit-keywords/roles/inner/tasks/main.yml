- fail:
  ignore_errors: "{{ nothing }}"
