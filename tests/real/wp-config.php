<?php
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/db.sock');
define('WP_SITEURL', file_get_contents(dirname(__DIR__) . '/url'));
const DB_NAME = 'test', DB_USER = 'root', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4';
const DISABLE_WP_CRON = true, WP_HTTP_BLOCK_EXTERNAL = true;
$table_prefix = 'wp_';
// WordPress must make no outbound request: no update check, pingback or email.
$wp_filter['pre_http_request'][10][] = ['function' => fn() => new WP_Error('offline'), 'accepted_args' => 0];
$wp_filter['pre_wp_mail'][10][] = ['function' => fn() => false, 'accepted_args' => 0];
require_once ABSPATH . 'wp-settings.php';
