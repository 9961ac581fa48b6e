"""Running a solution on generated inputs."""
