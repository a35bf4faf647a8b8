load_from:
  - python_module:
      module_name: hg_platform.definitions
      location_name: hg_platform
