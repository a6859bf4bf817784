<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orders on sim" tests="2" failures="0" errors="0" skipped="1" time="0.031">
    <testcase name="scale-up (seed 1)" classname="orders.sim" time="0.031"></testcase>
    <testcase name="rollback (seed 1)" classname="orders.sim" time="0.000">
      <skipped message="the target does not claim rollback"></skipped>
    </testcase>
  </testsuite>
</testsuites>
