"""One typed block of settings for each application: plain data, with no SDK object in it."""
