<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-annsim">
    <comment>annsim project</comment>
    <comment xml:lang="zh_CN">annsim 项目</comment>
    <sub-class-of type="application/json"/>
    <icon name="annsim"/>
    <glob pattern="*.annsim"/>
  </mime-type>
</mime-info>
