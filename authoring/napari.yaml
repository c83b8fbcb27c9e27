name: goldseed
display_name: goldseed
contributions:
  commands:
    - id: goldseed.read
      title: Open an image, a slide or a gold file
      python_name: goldseed.authoring.plugin:get_reader
    - id: goldseed.write
      title: Save as goldseed gold
      python_name: goldseed.authoring.plugin:write_layers
    - id: goldseed.sample
      title: Make a synthetic slide
      python_name: goldseed.authoring.plugin:sample_slide
    - id: goldseed.draw
      title: Draw gold
      python_name: goldseed.authoring.qt.dock:Dock
    - id: goldseed.labels
      title: Gold as a Labels layer
      python_name: goldseed.authoring.plugin:gold_as_labels
  readers:
    - command: goldseed.read
      filename_patterns:
        ["*.svs", "*.ndpi", "*.scn", "*.mrxs", "*.vms", "*.vmu", "*.bif", "*.svslide", "*.qptiff",
         "*.btf", "*.tif", "*.tiff", "*.dcm", "*.zarr", "*.geojson", "*.xml", "*.json"]
      accepts_directories: true
  writers:
    - command: goldseed.write
      display_name: goldseed gold
      layer_types: ["shapes*", "points*", "labels*", "image*"]
      filename_extensions: [".geojson"]
  widgets:
    - command: goldseed.draw
      display_name: Draw gold
    - command: goldseed.labels
      display_name: Gold as Labels
      autogenerate: true
  sample_data:
    - command: goldseed.sample
      key: slide
      display_name: Synthetic H&E slide
