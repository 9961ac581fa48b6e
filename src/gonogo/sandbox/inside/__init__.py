"""What runs within the sandbox. Every program pays for what these modules import, so they import next to nothing."""
