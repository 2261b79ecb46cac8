{
  global: osm_event_plugin;
  local: *;
};
