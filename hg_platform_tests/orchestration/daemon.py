"""Dagster's daemon, a tick at a time in this process: real sensors, schedules and jobs on a real instance."""

import dagster as dg

from hg_platform.maintenance.status import read_status
from hg_platform.orchestration.location import definitions

SENSORS = (
    "medline_partitions",
    "new_medline_files",
    "new_release",
    "missed_schedules",
    "failed_runs",
    "alerts",
)


class Daemon:
    def __init__(self, site, instance):
        self.site, self.instance = site, instance
        self.repository = definitions(site.home().settings).get_repository_def()
        self.cursors = {}

    def requests(self, name):
        """What one tick of a sensor or a schedule asks for."""
        resources = {"home": self.repository.get_top_level_resources()["home"]}
        given = {"instance": self.instance, "repository_def": self.repository, "resources": resources}
        if self.repository.has_schedule_def(name):
            with dg.build_schedule_context(**given) as context:
                schedule = self.repository.get_schedule_def(name)
                tick = schedule.evaluate_tick(context)
                return [(schedule.job_name, request) for request in tick.run_requests]
        with dg.build_sensor_context(cursor=self.cursors.get(name), sensor_name=name, **given) as context:
            tick = self.repository.get_sensor_def(name).evaluate_tick(context)
        self.cursors[name] = tick.cursor or self.cursors.get(name)
        return [(request.job_name, request) for request in tick.run_requests]

    def tick(self, name):
        """Also execute the runs. Returns their jobs, a failed one with an exclamation mark."""
        return [self.launch(job, request.run_config, request.tags) for job, request in self.requests(name)]

    def launch(self, job, config=None, tags=None):
        config = (config or self.repository.get_job(job).run_config or {}) | {
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}}
        }
        result = self.repository.get_job(job).execute_in_process(
            config, self.instance, tags=tags, raise_on_error=False
        )
        return job if result.success else f"{job}!"

    def settle(self):
        """Tick every sensor until none has more to do."""
        launched = []
        while more := [job for sensor in SENSORS for job in self.tick(sensor)]:
            launched += more
            assert len(launched) < 20, launched
        return launched

    def troubles(self):
        return read_status(self.site.home()).troubles

    def partitions(self):
        return self.instance.get_dynamic_partitions("medline_files")
