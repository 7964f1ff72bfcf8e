"""The course as a website and as lecture slides: plain files, which need no server and no network."""
